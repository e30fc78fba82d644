MODEL (name post.parcels, kind SEED (path '../seeds/parcels.csv'), grain id);
