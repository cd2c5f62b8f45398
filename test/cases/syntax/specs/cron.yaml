capability: cron
commands:
  Sweep:
    access: internal
    every:
      cron: */5 * * * *
