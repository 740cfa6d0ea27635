// Float iteration: escape times over an n by n picture of the Mandelbrot set.
static int escape_time(float cx, float cy) {
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < 40 && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count += 1;
    }
    return count;
}

int run(int n) {
    float pitch = 2.5f / n;
    int total = 0;
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) total += escape_time(column * pitch - 2.0f, row * pitch - 1.25f);
    return total;
}
