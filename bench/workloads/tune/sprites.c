// An array of structs: 24 sprites fall and bounce in a box for n frames.
typedef struct { int x, y, vx, vy; } Sprite;
static Sprite sprites[24];
static int bounces;

static void advance(Sprite *sprite) {
    sprite->vy += 3;
    sprite->x += sprite->vx;
    sprite->y += sprite->vy;
    if (sprite->x < 0 || sprite->x > 2047) {
        sprite->vx = -sprite->vx;
        sprite->x += sprite->vx;
        bounces += 1;
    }
    if (sprite->y > 1023) {
        sprite->y = 1023;
        sprite->vy = -(sprite->vy * 7 / 8);
        bounces += 1;
    }
}

int run(int n) {
    for (int i = 0; i < 24; i++) sprites[i] = (Sprite){i * 80, i * 17, i * 5 - 58, 0};
    for (int frame = 0; frame < n; frame++)
        for (int i = 0; i < 24; i++) advance(&sprites[i]);
    int total = bounces;
    for (int i = 0; i < 24; i++) total += sprites[i].x + sprites[i].y;
    return total;
}
