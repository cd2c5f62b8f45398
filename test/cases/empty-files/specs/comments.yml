# To do.
---
