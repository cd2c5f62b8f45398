capability: tag
shapes: !include shapes.yaml
