import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receipt } from '../src/receipt.js';

test('lists each item, and then the total', () => {
  const items = [
    { name: 'Tea', price: 350, quantity: 2 },
    { name: 'Scone', price: 425, quantity: 1 },
  ];
  assert.equal(receipt(items), '2 x Tea: $7.00\n1 x Scone: $4.25\nTotal: $11.25');
});
