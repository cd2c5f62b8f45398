capability: aux
