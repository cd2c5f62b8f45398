shapes:
  Node: { value: int, next: Node }
  Order: { customer: Customer }
  Customer: { orders: { $type: [Order], $size: 1.. } }
  Invoice: { order: Order }
  Ping: Pong
  Pong: Ping
  Tree: { children: [Tree], parent: Tree | null, twin?: Tree }
  Sum: { $tag: op, $oneOf: { leaf: { value: int }, add: { left: Sum, right: Sum } } }
