scenarios:
  - { name: has a tenant, tenant: acme, steps: [{ record: staff/ada, expect: null }] }
