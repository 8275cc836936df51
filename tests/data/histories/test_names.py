from tests.helpers import from_recipe


def test_columns_of_both_tables_name_an_item(folder):
    files = {
        "events.csv": "user,item,size\nu,1,L\nu,2,\nv,1,L\nv,3,\n",
        "items.csv": "item,brand,title\n1,Acme,Mug\n2,,Cap\n",
    }
    recipe = '[data]\nevents = "events.csv"\nitems = "items.csv"\nname = ["brand", "title", "size"]'
    assert list(from_recipe(recipe, files).data.items["name"]) == ["Acme Mug L", "Cap", "3"]
