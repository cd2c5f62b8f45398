scenarios:
  - name: names tenants wrongly
    tenant: Acme Ltd
    steps:
      - { record: staff/ada, tenant: 42, expect: null }
      - { record: plans/free, tenant: acme, expect: null }
