capability: rooms
owns:
  rooms: { record: { name: string } }
queries:
  CountRooms:
    access: user
    input: { roomId: string }
    output: { count: int }
    reads:
      page: { from: rooms, limit: 10 }
      rooms: { from: rooms, key: state.page.keys }
      pair: { from: rooms, key: [input.roomId, { const: lobby }] }
    examples:
      - name: null stands for a read of any kind that finds nothing
        actor: SYSTEM
        state: { page: null, rooms: null }
        input: { roomId: r1 }
        expect: { result: { count: 0 } }
