scenarios:
  - name: time passes
    steps: [{ advance: 1d }]
  - name: time passes
    steps: [{ advance: 2d }]
