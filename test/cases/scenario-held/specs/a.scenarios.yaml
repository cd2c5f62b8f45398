scenarios:
  - name: nothing is held
    steps:
      - { deliver: loans }
      - { hold: [loans, $timers] }
      - { release: loans }
      - { release: [$timers, loans] }
