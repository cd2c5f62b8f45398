capability: loans
sends:
  Welcome: { membrId: string, tone: enum(warm | loud), urgent: boolean }
  Notify:
reactions:
  Joined:
    needs: { memberID: string, age: int(18..) }
    reads:
      member:
        from: members
        key: fact.memberID
        shape:
          email: email
          nickname: string
          leftAt: instant
          tier: enum(basic | plus)
          visits: string
          blocked: boolean
  Joind: {}
