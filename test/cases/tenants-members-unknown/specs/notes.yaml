capability: notes
scope: globl
