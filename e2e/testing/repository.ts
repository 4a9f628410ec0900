import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Git, isolatedEnv } from '../../operator/git/git.ts';

/** A user's repository, in a temporary folder. */
export class Repository {
  readonly dir: string;
  readonly git: Git;

  private constructor(dir: string) {
    this.dir = dir;
    this.git = new Git(dir, isolatedEnv());
  }

  static async create(files?: Record<string, string>): Promise<Repository> {
    const repository = new Repository(await mkdtemp(join(tmpdir(), 'roost-test-')));
    await repository.git.run(['init', '--quiet', '--initial-branch=main']);
    await repository.git.run(['config', 'user.name', 'Test']);
    await repository.git.run(['config', 'user.email', 'test@example.com']);
    if (files) await repository.commit(files, 'Start');
    return repository;
  }

  async write(files: Record<string, string>): Promise<void> {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(this.dir, path)), { recursive: true });
      await writeFile(join(this.dir, path), text);
    }
  }

  async commit(files: Record<string, string>, message = 'Edit'): Promise<string> {
    await this.write(files);
    await this.git.run(['add', '--force', '--', ...Object.keys(files)]);
    await this.git.run(['commit', '--quiet', '--message', message]);
    return this.git.text(['rev-parse', 'HEAD']);
  }

  /** The ids in the trailers of a commit's history, oldest first. */
  landed(commit = 'HEAD'): Promise<string[]> {
    return this.git.lines(['log', '--reverse', '--format=%(trailers:key=Coop-Task,valueonly)', commit]);
  }

  async read(commit: string, path: string): Promise<string> {
    return (await this.git.run(['show', `${commit}:${path}`])).stdout.toString();
  }

  remove(): Promise<void> {
    return rm(this.dir, { recursive: true, force: true });
  }
}
