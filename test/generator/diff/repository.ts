import { spawnSync } from 'node:child_process';
import { tempProject } from '../../support/project.js';

const SETTINGS = ['user.name=Test', 'user.email=test@example.com'].flatMap((it) => ['-c', it]);

/** A project with `generated/` up to date, in a new repository whose root is `top`, relative to the project. */
export async function repository(files: Record<string, string>, top = '.') {
  const project = tempProject(files);
  const git = (...parameters: string[]) =>
    spawnSync('git', [...SETTINGS, ...parameters], {
      cwd: project.root,
      encoding: 'utf8',
      env: { PATH: process.env.PATH },
    });
  git('init', '--quiet', '--initial-branch=main', top);
  await project.atlas('generate');
  return {
    ...project,
    git,
    edit(path: string, from: string, to: string) {
      if (!project.read(path).includes(from)) throw new Error(`${path} does not hold ${from}`);
      project.write({ [path]: project.read(path).replace(from, to) });
    },
    async commit() {
      await project.atlas('generate');
      git('add', '.');
      const { status, stdout, stderr } = git('commit', '--quiet', '-m', 'Change');
      if (status !== 0) throw new Error(stdout + stderr);
    },
  };
}
