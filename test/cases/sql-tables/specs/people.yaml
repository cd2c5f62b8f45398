capability: people
owns:
  users:
    record:
      name: string
      city: string
      email: sensitive email
      address: { street: sensitive string, town: string }
