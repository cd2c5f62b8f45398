capability: platform
scope: global
queries:
  Health: { access: { roles: [operator] }, output: {} }
