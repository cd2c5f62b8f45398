capability: parcels
owns:
  settings:
    record: { zip: string }
commands:
  Send:
    access: user
    input: { zip: string, version: string, country: string, weight: number, serial: int, extra?: json }
    reads:
      agent: { from: settings, key: { const: 007 } }
    examples:
      - name: numbers where text belongs
        input: { zip: 01234, version: 1.10, country: NO, weight: 1.10, serial: 9007199254740993 }
        expect: { records: { settings/007: { zip: true } } }
      - name: 404
        input: { zip: '01234', version: on, country: 2026-03-01, weight: .inf, serial: 010, extra: [007] }
        expect: { rejects: too-heavy, params: { most: 2.50 } }
