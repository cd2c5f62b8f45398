capability: sales
renamedFrom: loyalty
shapes:
  Refunded: { cents: int }
emits:
  SaleMade: { renamedFrom: Sold, buyer: string }
  SaleClosed: { renamedFrom: Sold, payload: { buyer: string } }
  SaleOpened: { renamedFrom: SaleMade }
  RefundMade: { renamedFrom: Refunded, payload: Refunded }
  Priced: { renamed_from: Quoted, cents: int }
  Packed: { renamedFrom: boxed }
  Sent: { renamedFrom: [Posted, Mailed] }
commands:
  Sell:
    access: user
    allow: [ATLAS009]
    examples: [{ name: sells, expect: { emits: [Sold] } }]
