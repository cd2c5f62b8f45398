capability: bank
sends: { A: , B: , C: , D: , E: , F: , Mail: }
onRejected:
  A: ignored
  B: Open
  C: Needy
  D: D
  E: Retrun
  F: Mail
  Mail: ignore
  Unsent: ignore
commands:
  A: &internal { access: internal, allow: [ATLAS009], examples: [{ name: accepts, expect: { emits: [] } }] }
  B: *internal
  C: *internal
  D: *internal
  E: *internal
  F: *internal
  Return: { <<: *internal, every: { cron: '0 3 * * *', missed: all } }
  Open: { <<: *internal, access: user }
  Needy: { <<: *internal, input: { cents: int }, examples: [{ name: accepts, input: { cents: 1 }, expect: { emits: [] } }] }
tasks:
  Mail: {}
