/** Where pods find the test cluster's git host. A repository is `${GIT_HOST}/NAME.git`. */
export const GIT_HOST = 'http://git.roost-test.svc.cluster.local';

/** Repositories under /private/ ask for this password, with any user name. It guards nothing real. */
export const GIT_TOKEN = 'made-up-git-token';
