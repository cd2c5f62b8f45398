capability: drafts
