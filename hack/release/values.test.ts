import { expect, test } from 'vitest';
import { imageValues } from './values.ts';

const pinned = `1@sha256:${'a'.repeat(64)}`;

test.each([
  ['registry.example.com:5000/acme/roost:0.1.0', 'registry.example.com:5000/acme/roost', '0.1.0'],
  [`roost:${pinned}`, 'roost', pinned],
])('splits %s', (reference, repository, tag) => {
  expect(imageValues(reference, 'sandbox:1', 'Never').image).toEqual({ repository, tag, pullPolicy: 'Never' });
});

test.each(['roost', 'registry.example.com:5000/roost', 'roost:'])('refuses %s', (reference) => {
  expect(() => imageValues(reference, 'sandbox:1', 'Never')).toThrow('has no tag');
});
