```yaml
capability: fence
```
