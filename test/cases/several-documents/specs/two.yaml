---
capability: loans
---
capability: members
