---
capability: class
intent: "Text with */ and `ticks`, ${this}, {{that}}, $$, <b>& and\na second line."
shapes:
  Record: { class: string, toString: int, first name: string, __proto__?: Date, constructor?: Handlers }
  Date: date
  Handlers: { next?: Handlers, kinds: [enum(NO | on | true | in progress)] }
owns:
  select:
    record: Record
    indexes: [[first name desc, toString]]
  __proto__:
    record: { type: string, format: email, description: string }
  a_collection_whose_name_is_a_good_deal_longer_than_the_sixty_three_bytes_of_an_identifier:
    record: {}
queries:
  Object:
    access: public
    input: { first name: string, __proto__: string }
    output: [Record]
    reads:
      constructor: { from: __proto__, key: input.__proto__ }
      by-name: { from: select, where: { first name: input.first name }, order: [toString], limit: 10 }
      toString: { from: select, key: state.by-name.keys }
    examples:
      - name: finds nothing
        input: { first name: Ada, __proto__: x }
        state: { toString: { __proto__: null }, by-name: { items: [] } }
        expect: { result: [] }
---
