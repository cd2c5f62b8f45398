capability: notes
shapes:
  Author: { id: string, contact: sensitive { phone: string } }
commands:
  AddNote:
    access: user
    input: { text: string }
    allow: [ATLAS009]
    examples:
      - name: keeps a greeting
        input: { text: Hello, world }
        expect: { writes: [] }
