- name: a list at the top
  steps: [{ advance: 1d }]
