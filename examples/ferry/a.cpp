#include <cstdio>

int main() {
    int n, w, load = 0, crossings = 1;
    scanf("%d %d", &n, &w);
    for (int car; n-- && scanf("%d", &car); load += car)
        if (load + car > w) crossings++, load = 0;
    printf("%d\n", crossings);
}
