capability: people
owns:
  people:
    record:
      name: string
      age?: int
      pin: sensitive string
      home: { $type: { city: string }, $sensitive: true }
      pets: [{ name: string, nick?: string, chip: sensitive int }]
fixtures:
  - &get { access: user, reads: { me: { from: people, key: actor.id, or: nobody } } }
queries:
  Marked:
    <<: *get
    output: { pin: sensitive string, all: sensitive json, box: { $type: { city: string }, $sensitive: true } }
    answer: { pin: state.me.pin, all: state.me, box: { city: state.me.home.city } }
  Unmarked:
    <<: *get
    output: { me: { pin: string }, all: json, city: string, chips: [int] }
    answer:
      me: state.me
      all: state.me
      city: state.me.home.city
      chips: state.me.pets.*.chip
  Misfits:
    <<: *get
    output: { name: int, age: int, nicks: [string], me: { born: date }, pets: [{ name: string }], kind: enum(cat) }
    answer:
      name: state.me.name
      age: state.me.age
      nicks: state.me.pets.*.nick
      me: state.me
      pets: { name: state.me.name }
      kind: { const: dog }
  Misspelt: { <<: *get, output: { name: string }, answer: { nmae: state.me.name } }
  Lacking: { <<: *get, output: { name: string, age?: int }, answer: {} }
  Unguarded: { access: user, reads: { me: { from: people, key: actor.id } }, output: { name: string }, answer: state.me }
  Nowhere: { <<: *get, output: string, answer: state.you.name }
  Rejecting: { <<: *get, output: string, answer: state.me.name, rejects: [nobody, too-young] }
