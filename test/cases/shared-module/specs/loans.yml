capability: lending
