import { posix, sep } from 'node:path';
import { printable } from '../../../runtime/spec-entry.js';
import type { Diagnostic, Span } from '../diagnostic.js';
import { positionOf } from './position.js';

interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

function placeOf({ file, start, end }: Span): Place {
  const last = positionOf(file, end);
  return { file: file.path, ...positionOf(file, start), endLine: last.line, endColumn: last.column };
}

export function renderJson(diagnostics: readonly Diagnostic[]): string {
  const entries = diagnostics.map(({ code, severity, message, at, help, related }) => ({
    code,
    severity,
    message,
    ...placeOf(at),
    help,
    related: related?.map((other) => ({ message: other.label, ...placeOf(other.at) })),
  }));
  return JSON.stringify({ diagnostics: entries }, null, 2);
}

/** Workflow commands, which GitHub Actions shows as annotations. `folder` leads from the repository to the project. */
export function renderGithub(diagnostics: readonly Diagnostic[], folder: string = ''): string {
  const annotations = diagnostics.map(({ code, severity, message, at, help, related = [] }) => {
    const { file, line, column, endLine, endColumn } = placeOf(at);
    const properties = {
      file: posix.join(...folder.split(sep), file),
      line,
      col: column,
      // GitHub drops the columns of an annotation that spans lines.
      ...(endLine === line && { endColumn }),
      title: code,
    };
    const others = related.map(({ at, label }) => `${at.file.path}:${placeOf(at).line}: ${label}`);
    const body = [message, ...others, ...(help ? [`help: ${help}`] : [])].join('\n');
    const listed = Object.entries(properties).map(([key, value]) => `${key}=${encoded(String(value), /[%\r\n:,]/g)}`);
    return `::${severity} ${listed.join(',')}::${encoded(body, /[%\r\n]/g)}`;
  });
  return annotations.join('\n');
}

function encoded(text: string, special: RegExp): string {
  return printable(text.replace(special, encodeURIComponent));
}
