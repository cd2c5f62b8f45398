import { expect, test } from 'vitest';
import { admin } from './shop.js';
import { onEachStore } from './stores.js';

/** Adds a category whose products share a few names, so that pages end in the middle of ties. */
async function fill(shop, categoryId, count) {
  const skus = Array.from({ length: count }, (_, at) => `${categoryId}-${at}`);
  await shop.run(admin, 'AddCategory', { categoryId, name: categoryId });
  await Promise.all(
    skus.map((sku, at) => shop.run(admin, 'AddProduct', { sku, name: `Tool ${at % 7}`, categoryId, price: 1 })),
  );
  return skus;
}

async function listAll(shop, categoryId) {
  const items = [];
  let after;
  do {
    const page = await shop.ask(null, 'ListProducts', { categoryId, after, limit: 60 });
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

const skusOf = (items) => items.map(({ sku }) => sku).sort();

onEachStore((open) => {
  test('a search finds the names that start with its text, whatever their case and accents', async () => {
    const shop = await open();
    for (const [at, name] of ['Crème jug', 'CREPE pan', 'Cup', '100% wool', 'Οδοστρωτήρας'].entries())
      await shop.run(admin, 'AddProduct', { sku: `p${at}`, name, categoryId: 'kitchen', price: 1 });
    const found = async (text) => (await shop.ask(null, 'SearchProducts', { text })).items.map(({ name }) => name);
    expect(await found('crÉ')).toEqual(['Crème jug', 'CREPE pan']);
    expect(await found('100%')).toEqual(['100% wool']);
    expect(await found('οδος')).toEqual(['Οδοστρωτήρας']);
    expect(await found('%')).toEqual([]);
    expect(await found('')).toHaveLength(6);
  });

  test('a merge remaps every product, a page at a time, and the listing has each once, by name', async () => {
    const shop = await open();
    const skus = await fill(shop, 'garden', 250);
    await shop.run(admin, 'MergeCategories', { from: 'garden', into: 'kitchen' });
    await shop.runtime.drain();

    const items = await listAll(shop, 'kitchen');
    const names = items.map(({ name }) => name);
    expect(skusOf(items)).toEqual([...skus, 'mug'].sort());
    expect(names).toEqual(names.toSorted());
    expect(await listAll(shop, 'garden')).toEqual([]);
    expect(shop.traces.filter(({ type }) => type === 'RemapProducts')).toHaveLength(3);
  });

  test('no product is left behind when the target is merged during a merge', async () => {
    const shop = await open();
    const skus = [...(await fill(shop, 'garden', 150)), 'mug'];
    // Empty, so that its own merge is over after one page, before the second page of garden.
    await fill(shop, 'home', 0);
    await shop.run(admin, 'MergeCategories', { from: 'garden', into: 'home' });
    await shop.run(admin, 'MergeCategories', { from: 'home', into: 'kitchen' });
    await shop.runtime.drain();

    expect(skusOf(await listAll(shop, 'kitchen'))).toEqual(skus.sort());
  });
});
