capability: platform
scope: global
fixtures:
  view: &view { row: { id: string }, key: id }
  opened: &opened { needs: { id: string } }
  command: &command { allow: [ATLAS009], examples: [{ name: runs, expect: { writes: [] } }] }
owns:
  bills: { record: {} }
emits: { Priced: }
views:
  mixed: { <<: *view, on: { Opened: { <<: *opened, key: fact.id } } }
  listed: { <<: *view, on: { Opened: { <<: *opened, key: [meta.tenant, fact.id] } } }
  computed: { <<: *view, on: { Opened: { <<: *opened, key: { fn: rowOf } } } }
  apart: { <<: *view, on: { Opened: { <<: *opened, key: { parts: [meta.tenant, fact.id] } } } }
  total: { <<: *view, on: { Opened: { <<: *opened, key: { const: all }, allow: [ATLAS094] } } }
  prices: { <<: *view, on: { Priced: { key: meta.tenant } } }
queries:
  All: { access: user, output: {}, reads: { page: { view: apart, limit: 9 } } }
  Total: { access: public, output: {}, reads: { page: { view: total, limit: 9 } }, allow: [ATLAS095] }
  Audit: { access: { roles: [operator] }, output: {}, reads: { page: { view: apart, limit: 9 } } }
  Prices: { access: public, output: {}, reads: { page: { view: prices, limit: 9 } } }
  Bill: { access: user, output: {}, reads: { bill: { from: bills, key: meta.tenant } } }
commands:
  Pay: { <<: *command, access: user, reads: { bill: { from: bills, key: meta.tenant } } }
  Charge: { <<: *command, access: internal, reads: { bill: { from: bills, key: meta.tenant } } }
reactions:
  Opened: { reads: { bill: { from: bills, key: meta.tenant } } }
  Priced: { reads: { bill: { from: bills, key: meta.tenant } } }
