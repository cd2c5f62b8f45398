capability: loyalty
renamedFrom: Points
reactions:
  Sold: {}
