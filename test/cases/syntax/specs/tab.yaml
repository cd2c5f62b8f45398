capability: tab
emits:
	Lent: { id: string }
	Returned: { id: string }
