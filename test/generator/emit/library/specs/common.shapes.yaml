shapes:
  Branch: enum(north | south)
  Unused: { nobody: string }
actor:
  branch?: Branch
