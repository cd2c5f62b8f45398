services:
  db: { image: postgres }
volumes: {}
