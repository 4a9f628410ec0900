import { gitServer } from './server.ts';

gitServer('/tmp/repositories').listen(8080);
