# yaml-language-server: $schema=../generated/spec.schema.json
shapes:
  Id: string(1..64)
  Sku: { $type: string(1..64), $doc: Names a product in the catalogue and in stock. }
  Cents: { $type: int(0..), $doc: An amount of money in the smallest unit of the shop's currency. }
  Line: { sku: Sku, quantity: int(1..100) }
