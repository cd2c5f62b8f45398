capability: members
shapes:
  Contact: { phone: sensitive string }
emits:
  Joined: { memberId: string, email: sensitive email }
  Moved: { contacts: [Contact] }
sends:
  Mail: { to: email }
  Call:
  Greet: { memberId: string }
views:
  roster:
    row: { memberId: string, name: sensitive string }
    key: memberId
    on:
      Joined: { needs: { memberId: string }, key: fact.memberId }
tasks:
  Mail:
    input: { to: sensitive email }
  Call:
    input: { contact: Contact }
  Greet:
    input: { memberId: string, nickname?: sensitive string }
