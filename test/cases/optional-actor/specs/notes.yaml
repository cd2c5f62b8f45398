capability: notes
owns:
  people: { record: { teamId: string } }
  teams: { record: { leadId: string } }
  notes: { record: { ownerId: string }, indexes: [[ownerId]] }
queries:
  Notes:
    access: public
    input: { teamId?: string }
    output: {}
    reads:
      me: { from: people, key: actor.id }
      myTeam: { from: teams, key: state.me.teamId }
      askedTeam: { from: teams, key: input.teamId }
      mine: { from: notes, where: { ownerId: { optional: actor.id } }, limit: 9 }
      byRole: { from: notes, where: { ownerId: { in: { optional: actor.roles } } }, limit: 9 }
      later: { from: notes, where: { ownerId: { gt: { optional: actor.id } } }, limit: 9 }
      ofMyLead: { from: notes, where: { ownerId: { optional: state.myTeam.leadId } }, limit: 9 }
      ofAskedLead: { from: notes, where: { ownerId: { optional: state.askedTeam.leadId } }, limit: 9 }
