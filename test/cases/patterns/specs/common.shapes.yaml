shapes:
  Words: { $type: string, $pattern: '^(\w+ ?)+$' }
  Slug: { $type: string, $pattern: '^[a-z]+(-[a-z]+)*$' }
  Slashed: { $type: string, $pattern: '/^[a-z]+$/i' }
  Folder: { $type: string, $pattern: '/tmp/' }
  Huge: { $type: string, $pattern: '^(a{1,9999999}b)+$' }
  Handle: { $type: string, $pattern: '^[\w-.]+$' }
  Password: { $type: string, $pattern: '^(?=.*\d).+$' }
  Pair: { $type: string, $pattern: '^(\w)\1$' }
