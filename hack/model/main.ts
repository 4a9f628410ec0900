import { scriptedModel } from './server.ts';

scriptedModel().listen(8080);
process.on('SIGTERM', () => process.exit(0));
