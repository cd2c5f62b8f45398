export default {
  'a closed rental has a filed invoice': {
    eventually: ({ all }) =>
      all('rentals').every(
        ({ key, value }) =>
          value.status !== 'closed' ||
          all('invoices').some(({ value }) => value.rentalId === key && value.status !== 'new'),
      ),
  },
};
