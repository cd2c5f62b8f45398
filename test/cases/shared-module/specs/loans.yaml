capability: loans
