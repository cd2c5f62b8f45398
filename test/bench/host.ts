// The child's side of `spawnHost`.
const loading = import(process.argv[2]);

process.on('message', async ({ name, parameters }) => {
  try {
    process.send({ result: await (await loading)[name](...parameters) });
  } catch (error) {
    process.send({ error: error.stack });
  }
});
process.on('disconnect', () => process.exit());
