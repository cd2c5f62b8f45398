// Under `atlas dev` a caller says who they are, so only the developer may be a caller.
import {
  ACTOR_FORMS,
  type Handler,
  namedActor,
  Refusal,
  Unauthenticated,
  type VerifyToken,
} from '../../runtime/tools-entry.js';

const LOOPBACK_NAME = /^(?:(?:[\w-]+\.)*localhost|127\.0\.0\.1|\[::1\])$/;
const JWT = /^eyJ[\w-]*\.[\w-]*\.[\w-]*$/;

const FOREIGN_HOST = new Refusal('forbidden', 'atlas dev answers only to localhost and 127.0.0.1');
const FOREIGN_PAGE = new Refusal('forbidden', 'atlas dev answers only pages on this machine, or those given in --cors');

function isLoopback(url: string): boolean {
  return LOOPBACK_NAME.test(URL.parse(url)?.hostname ?? '');
}

/** A web page can send to loopback: by name, which shows in Origin, or by pointing its own name there, in Host. */
export function localOnly(handler: Handler, origins: readonly string[]): Handler {
  return async (request) => {
    const origin = request.headers.get('origin');
    if (!isLoopback(request.url)) return FOREIGN_HOST.response();
    if (origin !== null && !isLoopback(origin) && !origins.includes(origin)) return FOREIGN_PAGE.response();
    return handler(request);
  };
}

/** A real JWT is verified as `atlas serve` would. Any other token is the actor itself. */
export function namesOrTokens(verify: VerifyToken | undefined): VerifyToken {
  return async (token) => {
    if (JWT.test(token)) {
      if (verify) return verify(token);
      throw new Unauthenticated('to verify a JWT, atlas dev needs ATLAS_JWT_SECRET or ATLAS_JWKS_URL');
    }
    const actor = namedActor(token);
    if (actor) return actor;
    throw new Unauthenticated(`under atlas dev the token names the actor: ${ACTOR_FORMS}`);
  };
}
