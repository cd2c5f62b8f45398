capability: loans
shapes:
  Address: { street: strng, city: strng }
emits:
  Moved: { to: Adress, fee: Money, since: moment }
reactions:
  Moved: { needs: { to: { street: string }, fee: int } }
