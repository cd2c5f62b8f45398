capability: conflict
emits:
<<<<<<< ours
  Lent: { id: string }
=======
  Lent: { id: int }
>>>>>>> theirs
