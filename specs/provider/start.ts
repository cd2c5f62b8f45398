// Runs the stand-in provider by itself, to try payments over HTTP: `npx tsx specs/provider/start.ts [port]`.
import { StandInProvider } from './stand-in.js';

const provider = await StandInProvider.start(Number(process.argv[2] ?? 4000));
provider.after = ({ resource, key }) => console.log(`POST /${resource} with the key ${key}`);
console.log(`SHOP_PROVIDER_URL=${provider.url}`);
