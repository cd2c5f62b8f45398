// The package's `./pglite` export, through which pglite-driver.ts loads PGlite.
export { PGlite } from '@electric-sql/pglite';
