capability: backslash
shapes:
  Zip: { $type: string, $pattern: "^\d+$" }
