export interface Tree {
  readonly label: string;
  readonly children: readonly Tree[];
}

/** Past this depth a chain goes on at the same indent, so that a thousand pages of a fan-out stay on the screen. */
const DEEPEST_INDENT = 24;

/** Without recursion, since a recurring timer's chain is as deep as it is long. */
export function treeLines(root: Tree, dim: (text: string) => string): string[] {
  const lines: string[] = [];
  const pending = [{ tree: root, branch: '', indent: '', depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { tree, branch, indent, depth } = next;
    lines.push(branch ? dim(branch) + tree.label : tree.label);
    for (const [at, child] of tree.children.toReversed().entries()) {
      const [own, below] = depth >= DEEPEST_INDENT ? ['⋯ ', ''] : at === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      pending.push({ tree: child, branch: indent + own, indent: indent + below, depth: depth + 1 });
    }
  }
  return lines;
}
